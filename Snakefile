# Reproduces the paper "Implicit Subgraph Neural Network". See README.md.


include: "workflow/Snakefile"


# Snakemake takes its default target from the top-level file only.
rule default:
    default_target: True
    input:
        rules.all.input,
