// Every command, in the order of the help. UMGATE_COMMAND(name) stands for name_command().

// Commands that use the GPU.
UMGATE_COMMAND(info)
UMGATE_COMMAND(run)
UMGATE_COMMAND(calibrate)
UMGATE_COMMAND(benchmark)
UMGATE_COMMAND(accept)

// Commands that explain the gate.
UMGATE_COMMAND(list)
UMGATE_COMMAND(explain)
UMGATE_COMMAND(thresholds)

// Commands on stored results.
UMGATE_COMMAND(check)
UMGATE_COMMAND(compare)
UMGATE_COMMAND(report)
UMGATE_COMMAND(publish)
UMGATE_COMMAND(summary)
UMGATE_COMMAND(prune)

// Internal commands.
UMGATE_COMMAND(measure)
