"""Building blocks in torch: sparse products, layers, solvers and the bilevel step."""
