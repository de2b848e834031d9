# One failed job doesn't stop the others, and a killed one is picked up by the same command.
keep-going: true
rerun-incomplete: true
# The workflow takes locks of its own, which a kill does not leave behind.
nolock: true
# A run's name says what it is made from, so an edited comment reruns nothing. Only tables have tracked parameters.
rerun-triggers: [mtime, params]
# A copy of the project has new dates. Snakemake then goes by the checksums of inputs up to this size.
max-checksum-file-size: 100MB
# The default scheduler solves an integer program for each round, which takes longer than the short jobs.
scheduler: greedy
# For each job that has finished, Snakemake 9 looks at the waiting ones again once in this span, and waits it out at the
# end. With its default of a second, a few hundred finished jobs keep a core busy.
max-jobs-per-timespan: 1000/3s
# A line for each finished job. --logger-isnn-off gives Snakemake's usual output, as does a checkout that is not installed.
__use_yte__: true
__definitions__: [from importlib.util import find_spec]
?if find_spec("snakemake_logger_plugin_isnn"):
  logger: isnn
