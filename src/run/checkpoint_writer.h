// Saves checkpoints and configurations while the next trajectory runs.
//
// The order makes a kill at any moment harmless. The text files are synced and run.h5 is replaced first, so
// they are never behind the checkpoint, and can be rewound to it. conf.NNNN comes last, so that it never
// holds a field that the chain has to make again; if it is missing, the checkpoint has it. conf.previous
// is made as a copy, so conf.save is there at every moment.
#pragma once

#include <filesystem>
#include <future>
#include <set>

#include "communication/sums.h"
#include "run/job_folder.h"
#include "run/simulation.h"

namespace trefoil {

struct Checkpoint {
  Labels labels;
  RunFileUpdate update;
  std::set<std::filesystem::path> unsynced_files;
  bool keeps_previous = true;  // the conf.save that is there, as conf.previous
};

// The records that describe the simulation's links. Adds the series, the date and the machine.
Labels describe_links(const Input& input, const GaugeField& links, Provenance provenance);

// Every member function is collective.
class CheckpointWriter {
 public:
  CheckpointWriter(Simulation& simulation, JobFolder& folder, int kept_precision);

  // Finishes the save before, downloads the links, and starts to write them.
  void start(Checkpoint checkpoint);
  // Waits for the save in progress, and throws its error.
  void finish();

  // False during a save, and for a pause of up to some seconds after it, so that saving cannot dominate
  // trajectories of milliseconds.
  bool is_ready();
  double last_seconds() const { return last_seconds_; }

  // Stores the host's copy of the links as conf.NNNN, unless that exists. It is an IoError if it differs.
  void keep(Labels labels) const;
  // Writes the links under another name, now.
  void write_copy(const std::filesystem::path& path, const Labels& labels);

 private:
  struct Interval {
    double start;
    double end;
  };

  void download();
  Interval write(const Checkpoint& checkpoint) const;

  Simulation& simulation_;
  IoGroup io_;  // its own: the job goes on using the simulation's while a save runs
  JobFolder& folder_;
  const FolderNames& names_;
  int kept_precision_;
  double last_seconds_ = 0;
  double pause_until_ = 0;
  std::future<Interval> pending_;  // last, so that it is waited for first
};

}  // namespace trefoil
