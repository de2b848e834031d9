"""Each method is one file or package, with its `Params`, its `VERSION`, and one of two ways to learn.

A method that trains in epochs has `build(problem, params)`, which returns a `Learner`. A package keeps that in
`network.py`.

A method that is fitted once has `fit(problem, params, rng)`, which yields a `Fitted` model, or several for validation
to choose among. Its `predictor(problem, params, arrays)` makes that model again from the arrays that were saved.

docs/extending.md has the other hooks and flags. Two more flags are for built-in methods alone: `USES_COVARIATES`,
and `USES_GROUPS` for one that splits the training rows again.
Raise a method's `VERSION` whenever its results change.

A file imports torch and scikit-learn only where it trains or fits, as planning a workflow reads every method's
parameters. On PPI-BP, torch would take `isnn fit --method membership` from 2.1 s to 3.3 s, and scikit-learn would
take `isnn predict` from 1.0 s to 1.8 s. The modules of `isnn.runs` put torch off for the same reason.
"""
