# snakemake --workflow-profile profiles/slurm. See docs/cluster.md.
# Each rule asks for its own runtime, memory and GPU. They follow from the graph's size, and double on a retry.
# The site's names are set in config.yaml or with --config: slurm_partition, slurm_gpu_partition, slurm_account and
# slurm_gres. A cluster without GPUs needs device=cpu.
executor: slurm
jobs: 32
retries: 2
keep-going: true
rerun-incomplete: true
# The workflow takes locks of its own, which a kill does not leave behind.
nolock: true
# A run's name says what it is made from, so an edited comment reruns nothing. Only tables have tracked parameters.
rerun-triggers: [mtime, params]
# A copy of the project has new dates. Snakemake then goes by the checksums of inputs up to this size.
max-checksum-file-size: 100MB
scheduler: greedy
latency-wait: 60
# Downloads, scoring and the report run on the submit host, on this many cores.
local-cores: 2
# The workflow answers this with bin/sacct, which asks both sacct and squeue, and so needs no accounting.
slurm-status-command: sacct
# The cause of a failure on another node is otherwise only in a file.
show-failed-logs: true
# A line for each finished job. --logger-isnn-off gives Snakemake's usual output, as does a checkout that is not installed.
__use_yte__: true
__definitions__: [from importlib.util import find_spec]
?if find_spec("snakemake_logger_plugin_isnn"):
  logger: isnn
