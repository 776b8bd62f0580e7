#pragma once

// Judges one scenario.

#include "judge/decision.hpp"
#include "model/result.hpp"

namespace umgate {

JudgedScenario judge_attempt(const Attempt& attempt, const Bounds& bounds, bool strict);

/// The verdict on a result that holds no times, or nothing if it is complete.
std::optional<Verdict> verdict_of(Status status, bool strict);

/// Why a result holds no times.
std::string reason_of(const OwnResult& result);

/// A scenario with no verdict or ratios yet.
JudgedScenario begin_scenario(const Declaration& scenario, std::size_t size);

/// A ratio with no times yet.
JudgedRatio begin_ratio(const RatioDeclaration& declared);

/// Decides `ratio` by the bounds that apply to it, and adds it to `judged`. With no processes it is
/// added as it is. `facts` are those of the machine that measured it.
void add_ratio(JudgedScenario& judged, JudgedRatio ratio, std::vector<Measurement> processes,
               const Bounds::Match& match, const Bounds& bounds, const Facts& facts = {});

/// Gives a measured scenario the verdict of its worst ratio.
void conclude(JudgedScenario& scenario);

}  // namespace umgate
