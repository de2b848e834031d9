"""The names of a report's tables and figures. The workflow reads them without importing what draws them."""

FAMILY_NAMES = ("baselines", "bilevel", "label_aware", "structural", "gamma", "plus", "plus_ablation")
TABLE_NAMES = (
    *(f"table{number}" for number in range(1, 10)),
    *("audit", "figure4", "rivals", "cv", "plus_ablation"),
    *(f"tests_{name}" for name in FAMILY_NAMES),
)
FIGURE_NAMES = ("headline", "figure4", "learning", "convergence", "time", "confusion", "embeddings", "rules")
