// All that the program knows of one type of term in the action. Every part is pure virtual, so a type that
// forgets one does not compile.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hmc/parameters.h"
#include "keys/binding.h"
#include "solvers/work_space.h"

namespace trefoil {

class GaugeField;
class QuarkSolver;
class Term;

// What the keys of a term may refer to. `solver` holds the defaults.
struct KeyContext {
  HmcSpec& hmc;
  const std::vector<Quark>& quarks;
  SolverSettings& solver;
};

// One factor of a quark's weight: the determinant at a shift rho, one pole of its rational approximation, or
// the correction of that approximation's error.
struct Factor {
  enum class Kind { shifted, pole, correction };

  Kind kind = Kind::shifted;
  Quark quark;
  double rho = 0;
  int pole = 0;
  int power = 1;  // -1 in a denominator
};

// `tune` measures each term's force and cost itself. It must be told how else the term could be written.
struct TuningModel {
  enum class Split { never, in_rho, by_poles };

  std::string label;  // such as "light 0/0.01"
  Split split = Split::never;
};

class TermType {
 public:
  virtual ~TermType() = default;

  virtual std::string name() const = 0;
  virtual bool has_force() const = 0;
  // Those besides `type` and `name`, bound to `spec`.
  virtual std::vector<config::Key> keys(MonomialSpec& spec, const KeyContext& context) const = 0;
  // The input is refused unless the shares of all terms multiply to each quark's determinant.
  virtual std::vector<Factor> share(const MonomialSpec& spec) const = 0;
  virtual WorkSpace work_space(const MonomialSpec& spec, const RankShape& rank) const = 0;
  virtual TuningModel tuning_model(const MonomialSpec& spec) const = 0;
  // `solver` acts with `links`. Both must outlive the term.
  virtual std::unique_ptr<Term> make(const MonomialSpec& spec, const HmcSpec& hmc, const GaugeField& links,
                                     QuarkSolver& solver) const = 0;
};

// The types that `action.monomials` may list.
std::vector<const TermType*>& monomial_types();

// The gauge action, then the monomials.
std::vector<MonomialSpec> terms_of(const HmcSpec& hmc);

// The factors of this kind that `terms` give to the quark.
std::vector<Factor> factors_of(const std::vector<MonomialSpec>& terms, const std::string& quark,
                               Factor::Kind kind);

// Whether `spec` is the one of `all` that carries the even-site determinant of its quark.
bool usual_trace_log(const MonomialSpec& spec, const std::vector<MonomialSpec>& all);

}  // namespace trefoil
