# The whole paper, as config.yaml describes it.
