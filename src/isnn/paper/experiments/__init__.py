"""One file for each experiment, named as in the config. It makes the experiment's table, its figure and its claims."""
