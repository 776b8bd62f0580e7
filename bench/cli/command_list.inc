// Every command, in the order of the help. UMGATE_COMMAND(name, shared) stands for name_command().
// Every command takes every shared option, so that a script can pass them all. `shared` names those
// that act on this one, which are all that its help lists.

#define UMGATE_BOUNDS "thresholds machine "
#define UMGATE_STORED UMGATE_BOUNDS "gpu size "
#define UMGATE_VERDICT UMGATE_BOUNDS "strict require must-catch verbose anonymous "
#define UMGATE_ARMS "device size managed-limit time-limited allow-oversubscription no-hold wait "
#define UMGATE_RUNS UMGATE_ARMS "results rounds max-time patience timeout "

// The few that most people need.
UMGATE_COMMAND(run, UMGATE_VERDICT UMGATE_RUNS)
UMGATE_COMMAND(calibrate, UMGATE_STORED UMGATE_RUNS "strict require")
UMGATE_COMMAND(compare, UMGATE_VERDICT UMGATE_STORED "results patience timeout")
UMGATE_COMMAND(report, UMGATE_VERDICT UMGATE_STORED "rejudge")
UMGATE_COMMAND(publish, UMGATE_VERDICT UMGATE_STORED "rejudge")

UMGATE_COMMAND(check, UMGATE_VERDICT UMGATE_STORED)
UMGATE_COMMAND(accept, UMGATE_STORED "strict")
UMGATE_COMMAND(explain, "")
UMGATE_COMMAND(list, "")
UMGATE_COMMAND(info, UMGATE_BOUNDS "strict anonymous device timeout results")
UMGATE_COMMAND(thresholds, UMGATE_BOUNDS "gpu device timeout")
UMGATE_COMMAND(summary, UMGATE_VERDICT "results")
UMGATE_COMMAND(prune, "results thresholds")
UMGATE_COMMAND(benchmark, UMGATE_ARMS)

// An internal command.
UMGATE_COMMAND(measure, "")

#undef UMGATE_BOUNDS
#undef UMGATE_STORED
#undef UMGATE_VERDICT
#undef UMGATE_ARMS
#undef UMGATE_RUNS
