// Ends a job of several ranks that has stalled, with exit code 1 and the names of the ranks to blame.
//
// Ranks wait for each other many times a second, so one that stalls soon stops them all. A thread on each
// counts the time since a wait last ended (base/pulse.h). The first to reach the limit calls the roll, and
// the others say what they are waiting for.
#pragma once

#include <string>

#include "communication/roll_call.h"

namespace trefoil::watchdog {

// ranks::World does both.
void start();
void stop();

// The job's pace: the seconds of a trajectory with its monitors and its save.
void expect_steps_of(double seconds);
// The end of the wall time, by profile::now().
void expect_end_at(double time);

// The seconds for which a job may stand still.
double limit(double step_seconds, bool past_the_end);

// Names the ranks that did not answer, or else those whose pulse::Awaited is most suspect, with their hosts.
std::string blame(const Answers& answers, const std::vector<std::string>& hosts);

}  // namespace trefoil::watchdog
