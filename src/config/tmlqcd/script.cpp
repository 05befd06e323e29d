#include "config/tmlqcd/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <iterator>
#include <map>
#include <sstream>
#include <utility>

#include "base/errors.h"
#include "keys/text.h"

namespace trefoil::config::tmlqcd {
namespace {

constexpr std::size_t max_assignments = 10000;
constexpr std::string_view block_kinds =
    "Monomial Integrator Measurement Operator ExternalInverter TuneMGParams DDalphaAMG DeflationInit GPUInit";
// Earlier versions of tmLQCD, and branches of it, had these for their solvers, libraries and inverter.
constexpr std::string_view retired_keywords =
    "BCGstabMaxIter CGMaxIter SolverFlag MaxSolverIterations SolverPrecision PropagatorPrecision "
    "CGMMSNoExtraMasses "
    "UseQudaInverter UseQphixInverter UseiQDFL UsePL GlobalVectorsNum OuterloopMsap NiterMsapDfl "
    "NcycleMsapDfl "
    "NsmoothMsapDfl KappaDfl KappaDflgen 2KappaMuDfl 2KappaMuDflgen DeflationSubspaceDimension EigAmin "
    "EigAmax "
    "EigPolyDeg EigNkr MPIThreadLevel EnableLowmem EnableSubprocess RestoreSU3 SaveRanluxState "
    "SourceInputFilename "
    "SourceFormat SplittedSource ComputeModeNumber ComputeTopSus MStarSq NoSourcesZ2 NoSourcesMN";

std::string upper_case(std::string word) {
  for (char& c : word) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return word;
}

std::optional<std::string> spelling_in(const std::vector<std::string>& words, std::string_view word) {
  const auto found =
      std::find_if(words.begin(), words.end(), [word](const auto& w) { return same_word(w, word); });
  return found == words.end() ? std::nullopt : std::optional(*found);
}

std::string without_synonym(const std::string& keyword) {
  if (same_word(keyword, "GaugeFieldInFile")) return "GaugeConfigInputFile";
  return same_word(keyword, "BCAngleT") ? "ThetaT" : keyword;
}

class ScriptParser {
 public:
  explicit ScriptParser(const std::string& source) : script_{.globals = {"", "", source}} {}

  Script take() { return std::move(script_); }

  void read_line(std::string_view line, int number) {
    origin_ = fmt::format("{}:{}", script_.globals.origin, number);
    std::string spaced;
    for (const char c : line.substr(0, line.find('#'))) spaced += c == '=' ? " = " : std::string(1, c);
    const std::vector<std::string> words = words_of(spaced);
    if (words.empty()) return;
    if (++lines_ > max_assignments)
      fail(fmt::format("the input has more than the limit of {} lines", max_assignments));
    const bool assigns = words.size() > 1 && words[1] == "=";
    if (!assigns && same_word(words[0].substr(0, 5), "Begin")) return begin_block(words);
    if (!assigns && same_word(words[0].substr(0, 3), "End")) return end_block(words);
    if (!assigns) fail(fmt::format("expected 'Keyword = value', but found {}", shown(line)));
    assign(words);
  }

 private:
  [[noreturn]] void fail(const std::string& reason) const { throw InputError(origin_ + ": " + reason); }

  void begin_block(const std::vector<std::string>& words) {
    if (is_open_) {
      const Block& open = script_.blocks.back();
      fail(fmt::format("End{} is missing for the block that begins at {}", open.kind, open.origin));
    }
    const std::vector<std::string> kinds = words_of(block_kinds);
    const std::optional<std::string> kind = spelling_in(kinds, words[0].substr(5));
    if (!kind)
      fail(fmt::format("unknown block {}; did you mean Begin{}?", shown(words[0]),
                       nearest(words[0].substr(5), kinds)));
    const bool has_type = *kind != "Integrator" && *kind != "DDalphaAMG" && !kind->ends_with("Init");
    if (words.size() != (has_type ? 2 : 1)) {
      fail(fmt::format("expected Begin{}{} alone on its line", *kind, has_type ? " TYPE" : ""));
    }
    script_.blocks.push_back({*kind, has_type ? upper_case(words[1]) : "", origin_});
    is_open_ = true;
  }

  void end_block(const std::vector<std::string>& words) {
    if (!is_open_) fail(shown(words[0]) + " ends no block");
    const std::string expected = "End" + script_.blocks.back().kind;
    if (!same_word(words[0], expected) || words.size() > 1) {
      fail(fmt::format("expected {} alone on its line, but found {}", expected, shown(words.back())));
    }
    is_open_ = false;
  }

  // A line may hold several assignments. Only the libraries' blocks have lists, which are kept whole.
  void assign(const std::vector<std::string>& words) {
    Block& block = is_open_ ? script_.blocks.back() : script_.globals;
    for (std::size_t i = 0; i < words.size();) {
      Assignment assignment{without_synonym(words[i]), "", origin_};
      for (i += 2; i < words.size() && (i + 1 == words.size() || words[i + 1] != "="); ++i) {
        assignment.value += (assignment.value.empty() ? "" : " ") + words[i];
      }
      if (assignment.value.empty()) fail(shown(assignment.keyword) + " has no value");
      block.assignments.push_back(std::move(assignment));
    }
  }

  Script script_;
  std::string origin_;
  std::size_t lines_ = 0;
  bool is_open_ = false;
};

}  // namespace

std::vector<std::string> words_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  return {std::istream_iterator<std::string>(stream), {}};
}

void Assignment::refuse(std::string_view reason) const {
  throw InputError(fmt::format("{}: {}: {}", origin, keyword, reason));
}

int Assignment::integer() const {
  int number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error != std::errc() || end != value.data() + value.size() || value.starts_with('-')) {
    refuse("expected a whole number below 2^31, in digits alone, but found " + shown(value));
  }
  return number;
}

// tmLQCD skips ".5" in silence, so the run that it made need not be the one that was meant.
double Assignment::real() const {
  const std::optional<double> number = to_real(value);
  if (!number || value[value.find_first_not_of("+-")] == '.') {
    refuse("expected a number such as 0.5 or 1.e-20, with a digit before the point, but found " +
           shown(value));
  }
  return *number;
}

bool Assignment::yes() const { return word("yes no") == "yes"; }

std::string Assignment::word(std::string_view choices) const {
  const std::vector<std::string> words = words_of(choices);
  const std::optional<std::string> found = spelling_in(words, value);
  if (!found) refuse(fmt::format("expected {}, but found {}", alternatives(words), shown(value)));
  return *found;
}

std::vector<std::string> Block::unknown_keywords(std::string_view known, Notes& notes) const {
  const std::vector<std::string> keywords = words_of(known);
  const std::vector<std::string> retired = words_of(retired_keywords);
  const std::string place = kind.empty() ? "outside a block" : "in a block " + (type.empty() ? kind : type);
  std::vector<std::string> messages;
  for (const Assignment& a : assignments) {
    if (spelling_in(keywords, a.keyword)) continue;
    if (spelling_in(retired, a.keyword)) {
      notes.push_back(fmt::format("{}: {}: is dropped: it is retired, and had no part in the physics",
                                  a.origin, a.keyword));
    } else {
      messages.push_back(fmt::format("{}: unknown keyword {} {}; did you mean {}?", a.origin,
                                     shown(a.keyword), place, nearest(a.keyword, keywords)));
    }
  }
  return messages;
}

void Block::note_repeats(Notes& notes) const {
  std::map<std::string, const Assignment*> seen;
  for (const Assignment& a : assignments) {
    const auto [earlier, is_first] = seen.try_emplace(upper_case(a.keyword), &a);
    if (is_first) continue;
    const Assignment& replaced = *std::exchange(earlier->second, &a);
    notes.push_back(fmt::format("{}: {} is repeated; as in tmLQCD, the last value, {}, replaces {} at {}",
                                a.origin, replaced.keyword, shown(a.value), shown(replaced.value),
                                replaced.origin));
  }
}

const Assignment* Block::find(std::string_view keyword) const {
  const auto found = std::find_if(assignments.rbegin(), assignments.rend(),
                                  [keyword](const Assignment& a) { return same_word(a.keyword, keyword); });
  return found == assignments.rend() ? nullptr : &*found;
}

const Assignment& Block::require(std::string_view keyword, std::string_view why) const {
  const Assignment* found = find(keyword);
  if (found == nullptr) refuse(keyword, fmt::format("is missing in this block; {}", why));
  return *found;
}

int Block::integer(std::string_view keyword, int fallback) const {
  const Assignment* found = find(keyword);
  return found != nullptr ? found->integer() : fallback;
}

double Block::real(std::string_view keyword, double fallback) const {
  const Assignment* found = find(keyword);
  return found != nullptr ? found->real() : fallback;
}

bool Block::yes(std::string_view keyword, bool fallback) const {
  return word(keyword, "yes no", fallback ? "yes" : "no") == "yes";
}

std::string Block::word(std::string_view keyword, std::string_view choices, const char* fallback) const {
  const Assignment* found = find(keyword);
  return found != nullptr ? found->word(choices) : fallback;
}

std::string Block::message(std::string_view keyword, std::string_view text) const {
  const Assignment* found = find(keyword);
  return fmt::format("{}: {}: {}", found != nullptr ? found->origin : origin, keyword, text);
}

void Block::refuse(std::string_view keyword, std::string_view reason) const {
  throw InputError(message(keyword, reason));
}

std::vector<const Block*> Script::all(std::string_view kind) const {
  std::vector<const Block*> found;
  for (const Block& block : blocks) {
    if (block.kind == kind) found.push_back(&block);
  }
  return found;
}

Script parse_script(std::string_view text, const std::string& source) {
  require_short(text, source);
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(source + ": holds zero bytes, so it is binary or UTF-16; save it as ASCII or UTF-8");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  ScriptParser parser(source);
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    parser.read_line(line, number);
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
  return parser.take();
}

}  // namespace trefoil::config::tmlqcd
