"""Where the known datasets come from. Alsentzer, Finlayson, Li and Zitnik built and labelled the paper's."""

from typing import Any, NamedTuple

# A third party's copy of just the text files, at a fixed commit.
GITHUB_URL = "https://raw.githubusercontent.com/JhuoW/SubEmb/4e9307be9ea39b5bd614ccc45b8362c705ddce82/datasets"
# SubGNN's own archive, of about 16 GB. It alone has the node features that the paper used.
UPSTREAM_URL = "https://www.dropbox.com/sh/zv7gw2bqzqev9yn/AACR9iR4Ok7f9x1fIAiVCdj3a?dl=1"
UPSTREAM_FEATURES = "gin_embeddings.pth"

# Git's ids of the files: the SHA-1 of "blob <size>\0<bytes>".
BLOB_IDS = {
    "ppi_bp": {
        "edge_list.txt": "3cd1fb2108e098549f8245faae7d0a933a0a3b1f",
        "subgraphs.pth": "073c875f380def0e4ad8b2392945195e9b48eb9f",
    },
    "hpo_metab": {
        "edge_list.txt": "1adc78334c045790b55f095ce705bced3548da98",
        "subgraphs.pth": "a6d6373f96b76f5831a117c1e6cb9280318d6ba8",
    },
    "hpo_neuro": {
        "edge_list.txt": "1adc78334c045790b55f095ce705bced3548da98",
        "subgraphs.pth": "b73a3ece575cb39218fe581055eba383a21c5897",
    },
    "em_user": {
        "edge_list.txt": "1b0412112903345a5d57f2f14b8393d636235cb2",
        "subgraphs.pth": "adebde3663841e8aff69dcc0f530d5cd9165591d",
    },
}


def expected_files(dataset: str, with_features: bool) -> dict[str, str | None]:
    """Return each file's blob id. That of the features is not published."""
    return {**BLOB_IDS[dataset], **({UPSTREAM_FEATURES: None} if with_features else {})}


class BenchmarkDataset(NamedTuple):
    """A dataset that the benchmark has and the paper does not. docs/benchmark.md credits its authors."""

    label: str
    url: str
    """The folder of its files, at a fixed commit."""
    sha256: dict[str, str]
    read_options: dict[str, Any] = {}  # noqa: RUF012
    names_at_source: dict[str, str] = {}  # noqa: RUF012

    def source_of(self, file: str) -> str:
        return f"{self.url}/{self.names_at_source.get(file, file)}"


SYNTHETIC_FILE = "tmp.npy"
TCGA_COHORTS = ("BLCA", "COAD", "HNSC", "LUAD", "OV", "UCEC")
_GITHUB = "https://raw.githubusercontent.com"
_GLASS = f"{_GITHUB}/Xi-yuanWang/GLASS/71c7502c3ceb506e767b48af8a288cffef275503"


def _synthetic(name: str, sha256: str) -> BenchmarkDataset:
    url = f"{_GLASS}/dataset_/{name}"
    return BenchmarkDataset(name.replace("_", " ").capitalize(), url, {SYNTHETIC_FILE: sha256})


BENCHMARK_DATASETS = {
    "density": _synthetic("density", "78b24afe99273a431fdaf68c76c84f5743bd72422b432feecb38a33d7211ddbc"),
    "cut_ratio": _synthetic("cut_ratio", "f82401f17cb19a6acccc3b404568bf9f9711a62230e82cfbcd1da69c0636cc4c"),
    "coreness": _synthetic("coreness", "f2bac12ecede5bb2c566a8eddbfcdb93690795efd0a1d3f73608ce27eea5b81e"),
    "component": _synthetic("component", "078f5e30d9a6611cae651a620e3969b73b0f195c1921a44e3a0c3b687620d6c8"),
    "docred": BenchmarkDataset(
        "DocRED",
        f"{_GITHUB}/SeungRyeolBaek/edge_induced_subgraph_classification/06288d5ae4089e2b225fa20e8f716754309edb87"
        "/edge_dataset/DocRED",
        {
            "edge_list.txt": "d415d2d5f7cd05ac2169924acad91f5a725dd90011e8ef210936d6d8738d549b",
            "subgraphs.pth": "8971ff3aa26d7c33304cab9c958f367c16a753887067ddd2c9d45ee21e9e4ba0",
        },
        names_at_source={"subgraphs.pth": "node_subgraph.pth"},
    ),
    "diseases": BenchmarkDataset(
        "Diseases",
        f"{_GITHUB}/KawMaster/protein-disease-pathways/0ad9fe80f10aa25383fc560b026fb0bc99185492/data",
        {
            "bio-pathways-network.csv": "4c5c03096375c6d8326bfaa527506ff898994dd3daabcc61ca0b2b7756da0add",
            "bio-pathways-associations.csv": "d7f326d68756da5f1ffae586dc9795c6cebd66d1fed882d2656a83242ee9a0b6",
            "bio-pathways-diseaseclasses.csv": "67e3fd23531d458df2e9d42f260bbc4e076e8fcb7d7bf04ef5b58df041211c81",
        },
        {
            "edges": "bio-pathways-network.csv",
            "subgraphs": ["bio-pathways-associations.csv", "bio-pathways-diseaseclasses.csv"],
            "column": {"subgraph": "Disease ID", "nodes": "Associated Gene IDs", "label": "Disease Class"},
            "unknown_nodes": "isolate",
        },
    ),
    "tcga": BenchmarkDataset(
        "TCGA",
        f"{_GITHUB}/idekerlab/pyNBS/052e2bab289fa8ca13667d0fb8f9cf8dcc2cf400/Examples/Example_Data",
        {
            "BLCA_sm_data.txt": "2606cd721c593eda6956bafe5e89b4e033ded5410c56359ed244c42fb31d23f7",
            "COAD_sm_data.txt": "d5f14e4b74b0aeec37aa724728807924009a76e16f346162191d2a41c95ffb47",
            "HNSC_sm_data.txt": "72c4d0e7d69961c5f3b41eb5169ab15b2a543537485550e912efdbcf84009075",
            "HumanNet90_Symbol.txt": "fb9a8d0d9d243e48e617a197147ab699ced3b5465f1650b2d6d27fbcd0062a5c",
            "LUAD_sm_data.txt": "fe9dcb3d3bec1badf7e32aaff2e0c7b68ef1d1550ad59009b43fe2c80bdd624f",
            "OV_sm_data.txt": "b7bb24af6debbde585a2d5326374b650f926377d07c3ef7535549dc2a5041ed8",
            "UCEC_sm_data.txt": "e6def607333066b1eabffa2572fc35092c40f16df58251437f90e86829066c6f",
        },
        names_at_source={
            "HumanNet90_Symbol.txt": "Network_Files/HumanNet90_Symbol.txt",
            **{f"{cohort}_sm_data.txt": f"Mutation_Files/{cohort}_sm_data.txt" for cohort in TCGA_COHORTS},
        },
    ),
    "wikispeedia": BenchmarkDataset(
        "Wikispeedia",
        f"{_GITHUB}/deekshaarora05/Wikispeedia/409e4fd4cf7c1a4e8362c292ad5cb9b158e68076",
        {
            "categories.tsv": "659412a49a7cba380d63ab98a714ebde7211d3d90cec9cf7b80a8dd4d5a12e9a",
            "links.tsv": "fc2352342a87b993c077e34233e4ca0a980968ba4587c491f24e1f11e823a24d",
            "paths_unfinished.tsv": "821c368002f50f52cd5e45d280d9eec2721d4577b840a3ab2643a8aea44de7ad",
        },
    ),
    "cirrhosis": BenchmarkDataset(
        "Cirrhosis",
        f"{_GITHUB}/YDaiLab/PopPhy-CNN/685250753c7f73f8c1d6721efdbf4cb519df813e/data/Cirrhosis",
        {
            "abundance.tsv": "18b64c133907d33ba1d683a5f0044aae1399f2231e19039d79acfcb55f0cc92a",
            "labels.txt": "9625e902e16a19fd4d81e2bb0607608a40e9637a2a5070f65677c46168adb500",
        },
    ),
}
KNOWN_NAMES = (*BLOB_IDS, *BENCHMARK_DATASETS)


def _glass_features(name: str, sha256: str) -> BenchmarkDataset:
    return BenchmarkDataset("GLASS's features", f"{_GLASS}/Emb", {f"{name}_64.pt": sha256})


# Wang and Zhang (GLASS, ICLR 2022) pretrained these on the real HPO graph. Row i is node i.
GLASS_FEATURES = {
    "hpo_metab": _glass_features("hpo_metab", "373cd8dc56f670283de4691c3fdad5082e831457fbcefd09be94f69772563309"),
    "hpo_neuro": _glass_features("hpo_neuro", "179193e53905d5e9b4c045628c3ae77eb0fb60805c8268fc9879df8ccafdf87d"),
}

# Nodes, edges, subgraphs, memberships and classes, for planning before a dataset is there.
SIZES = {
    "ppi_bp": (21_521, 342_316, 1_591, 16_236, 6),
    "hpo_metab": (14_587, 3_238_174, 2_400, 34_646, 6),
    "hpo_neuro": (14_587, 3_238_174, 4_000, 59_361, 10),
    "em_user": (57_333, 4_573_417, 324, 50_355, 2),
    "density": (4_998, 29_962, 250, 5_000, 3),
    "cut_ratio": (5_000, 84_295, 250, 5_000, 3),
    "coreness": (5_000, 119_205, 221, 4_420, 3),
    "component": (17_260, 91_619, 250, 16_260, 2),
    "docred": (20_177, 29_175, 3_027, 28_621, 5),
    "diseases": (22_552, 342_353, 519, 21_357, 30),
    "tcga": (7_939, 47_595, 2_367, 289_449, 6),
    "wikispeedia": (4_592, 106_537, 9_736, 78_127, 15),
    "cirrhosis": (878, 877, 232, 25_811, 2),
}
