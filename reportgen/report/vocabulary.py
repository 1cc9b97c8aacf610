"""What the report calls the methods and sets that the settings and the sheet name."""

_METHODS = {
    "auto": "automatic choice",
    "knn": "probabilistic kNN",
    "kernel_knn": "kernel kNN",
    "lda": "shrinkage LDA",
    "panel": "LDA on a small panel",
    "logistic": "logistic regression",
    "forest": "random forest",
    "ridge": "ridge regression",
    "svm": "support vector machine",
    "naive_bayes": "naive Bayes",
    "neural_network": "neural network",
    "src": "sparse representation",
    "single": "single linkage",
    "complete": "complete linkage",
    "average": "average linkage",
    "divisive": "divisive clustering",
    "kmeans": "k-means",
    "fuzzy_cmeans": "fuzzy c-means",
    "clara": "CLARA",
    "som": "self-organising map",
    "llgc": "LLGC",
    "bb_llgc": "multi-step BB-LLGC",
    "sparse_graph": "sparse graph",
    "supervised": "supervised LDA",
}
_OUTCOME_TITLES = {"Classifier in detail": "Model in detail", "Test calls": "Test predictions"}


def outcome_title(title: str) -> str:
    """A section's title in a study of a number, stages or survival."""
    return _OUTCOME_TITLES.get(title, title)


def method_name(setting: str) -> str:
    return _METHODS.get(setting, setting)


def set_name(name: str) -> str:
    return {"train": "training", "qc": "QC"}.get(name, name)


def yes_no(value: object) -> str:
    return "yes" if value else "no"
