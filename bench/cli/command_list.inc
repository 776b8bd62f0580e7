// Every command, in the order of the help. UMGATE_COMMAND(name, shared) stands for name_command().
// Every command takes every shared option, so that a script can pass them all. `shared` names those
// that act on this one, which are all that its help lists.

#define UMGATE_BOUNDS "thresholds machine size "
#define UMGATE_VERDICT UMGATE_BOUNDS "strict require must-catch verbose anonymous "
#define UMGATE_ARMS "device size managed-limit time-limited allow-oversubscription no-hold "
#define UMGATE_RUNS UMGATE_ARMS "results rounds max-time patience wait timeout "

// The few that most people need.
UMGATE_COMMAND(run, UMGATE_VERDICT UMGATE_RUNS)
UMGATE_COMMAND(calibrate, UMGATE_BOUNDS UMGATE_RUNS "strict gpu")
UMGATE_COMMAND(compare, UMGATE_VERDICT "gpu results patience timeout")
UMGATE_COMMAND(report, UMGATE_VERDICT "gpu rejudge")
UMGATE_COMMAND(publish, UMGATE_BOUNDS "strict require anonymous gpu rejudge")

UMGATE_COMMAND(check, UMGATE_VERDICT "gpu rejudge")
UMGATE_COMMAND(accept, UMGATE_BOUNDS "gpu")
UMGATE_COMMAND(explain, "")
UMGATE_COMMAND(list, "")
UMGATE_COMMAND(info, "thresholds machine strict anonymous device timeout")
UMGATE_COMMAND(thresholds, "thresholds machine gpu device")
UMGATE_COMMAND(summary, UMGATE_VERDICT "results")
UMGATE_COMMAND(prune, "results thresholds")
UMGATE_COMMAND(benchmark, UMGATE_ARMS)

// An internal command.
UMGATE_COMMAND(measure, "")

#undef UMGATE_BOUNDS
#undef UMGATE_VERDICT
#undef UMGATE_ARMS
#undef UMGATE_RUNS
