"""The names that columns of subgraphs usually have, and the headers of the tables that well-known sources publish.

Each name is in the form of `header_word`: in lower case, with no spaces or punctuation.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

USUAL_NAMES = {
    "node": ("node", "nodeid", "member", "memberid", "gene", "protein", "vertex"),
    "nodes": ("nodes", "nodeids", "members", "genes", "proteins", "vertices"),
    "subgraph": ("subgraph", "subgraphid", "subgraphname", "id", "name", "sampleid", "sample"),
    "label": ("label", "labels", "class", "classes", "category", "target", "y"),
    "split": ("split", "set", "subset", "partition"),
    "fold": ("fold", "folds", "foldid", "cvfold", "kfold"),
    "group": ("group",),
    # A column called `time` often holds a duration, such as a survival time.
    "time": ("timestamp", "date"),
}
RARER_NAMES = {
    "node": ("genesymbol", "hugosymbol", "symbol", "genename", "entrezgeneid"),
    "subgraph": (
        *("tumorsamplebarcode", "samples", "samplename", "patientid", "patient"),
        *("bcrpatientbarcode", "casesubmitterid", "caseid"),
    ),
}
"""These count only where no column has one of the usual names."""
ABSENCE_NAMES = ("qualifier", "negated", "negation", "negative", "not", "excluded", "absent")
"""Columns in which a mark says that its row does not hold."""
PRESENCE_NAMES = ("present", "observed", "exists", "interacts")
"""Columns in which a mark says that it does."""
AMOUNT_NAMES = ("value", "values", "weight", "abundance", "relativeabundance", "count", "counts", "expression")
"""Columns that say how much there is of a member."""
ABSENCE_WORDS = ("not", "absent", "excluded", "negated", "notmutated", "wildtype", "wt", "notdetected")
"""Values that say that their row does not hold, in any column."""
YES_WORDS = ("1", "true", "t", "yes", "y", "present", "positive", "pos")
NO_WORDS = ("0", "false", "f", "no", "n", "absent", "negative", "neg")


class KnownTable(NamedTuple):
    """One way to read a source's table. It fits a header that has the `signature` and a name for each role."""

    source: str
    signature: tuple[str, ...]
    roles: Mapping[str, tuple[str, ...]]
    """Of a role's several columns, the one is read whose ids the dataset's other files use."""
    absent: Mapping[str, str] = {}
    """A row is no membership if its cell in one of these columns matches that column's pattern."""
    joiner: str = ""
    """What separates the members in a list."""
    has_quotes: bool = True


_MAF_GENES = ("hugosymbol", "entrezgeneid", "gene")
_HPO_GENES = ("genesymbol", "ncbigeneid")
_GAF_GENES = ("dbobjectsymbol", "dbobjectid")
_NOT = {"qualifier": r"NOT\b.*"}
# A frequency of 0/12, or the term Excluded, says that no patient had the feature.
_NEVER_SEEN = {"frequency": r"0/\d+|0%|HP:0040285"}
KNOWN_TABLES = (
    KnownTable("mutations (MAF)", (), {"subgraph": ("tumorsamplebarcode",), "node": _MAF_GENES}, has_quotes=False),
    KnownTable("cBioPortal's samples", (), {"subgraph": ("sampleid",), "group": ("patientid",)}),
    KnownTable("HPO annotations", (), {"subgraph": ("databaseid",), "node": ("hpoid",)}, _NOT | _NEVER_SEEN),
    KnownTable("HPO's genes", ("hponame",), {"subgraph": ("hpoid",), "node": _HPO_GENES}, _NEVER_SEEN),
    KnownTable("HPO's genes", ("hponame",), {"subgraph": ("diseaseid",), "node": _HPO_GENES}, _NEVER_SEEN),
    KnownTable("HPO's genes", ("hponame",), {"subgraph": _HPO_GENES, "node": ("hpoid",)}, _NEVER_SEEN),
    KnownTable("HPO's genes", ("hponame",), {"subgraph": ("diseaseid",), "node": ("hpoid",)}, _NEVER_SEEN),
    KnownTable("HPO's diseases", ("associationtype",), {"subgraph": ("diseaseid",), "node": _HPO_GENES}),
    KnownTable("GO annotations", (), {"subgraph": ("goid",), "node": _GAF_GENES}, _NOT, has_quotes=False),
    KnownTable("GO annotations", (), {"subgraph": _GAF_GENES, "node": ("goid",)}, _NOT, has_quotes=False),
    KnownTable("NCBI's gene2go", ("taxid",), {"subgraph": ("goid", "goterm"), "node": ("geneid",)}, _NOT),
    KnownTable("NCBI's gene2go", ("taxid",), {"subgraph": ("geneid",), "node": ("goid",)}, _NOT),
    KnownTable(
        "clusterProfiler's results",
        ("generatio",),
        {"subgraph": ("id", "description"), "nodes": ("geneid",)},
        joiner="/",
    ),
    KnownTable(
        "clusterProfiler's results", (), {"subgraph": ("id", "description"), "nodes": ("coreenrichment",)}, joiner="/"
    ),
    KnownTable("Enrichr's results", ("overlap",), {"subgraph": ("term",), "nodes": ("genes",)}),
    KnownTable("DAVID's results", ("pophits",), {"subgraph": ("term",), "nodes": ("genes",)}),
)
GAF_COLUMNS = (
    *("DB", "DB_Object_ID", "DB_Object_Symbol", "Qualifier", "GO_ID", "DB_Reference", "Evidence_Code", "With_From"),
    *("Aspect", "DB_Object_Name", "DB_Object_Synonym", "DB_Object_Type", "Taxon", "Date", "Assigned_By"),
    *("Annotation_Extension", "Gene_Product_Form_ID"),
)
"""The columns of GO's annotation format, GAF 2, whose files have no header."""
TCGA_BARCODE = re.compile(r"(((TCGA-\w\w-\w{4})(?:-\d\d)?)[A-Z]?)")
"""The starts of a barcode that name its vial, its sample and its patient."""
