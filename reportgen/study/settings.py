"""Every setting of study.toml and the facility profile, with its default and its bounds."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from reportgen.cells.words import folded
from reportgen.errors import InputError
from reportgen.spectra.windows import Window

Auto = Literal["auto"]
DateOrder = Literal["dmy", "mdy", "ymd"]
ClassifierName = Literal[
    "knn", "kernel_knn", "lda", "logistic", "svm", "naive_bayes", "neural_network", "src", "forest"
]
ClusteringName = Literal[
    "single", "complete", "average", "divisive", "kmeans", "fuzzy_cmeans", "clara", "som"
]
GraphName = Literal["llgc", "bb_llgc", "sparse_graph"]
SectionName = Literal[
    "summary",
    "preprocessing",
    "quality",
    "features",
    "classifier",
    "test",
    "conditions",
    "clustering",
    "semi_supervised",
    "methods",
    "appendix",
]


def _window(text: str) -> str:
    try:
        return str(Window.parse(text))
    except InputError as error:
        raise ValueError(str(error)) from None


def _window_or_auto(text: str) -> str:
    return text if text == "auto" else _window(text)


def _fraction(value: object) -> object:
    """Let a tolerance be written with its unit: "0.2 %" and "2000 ppm" are both 0.002."""
    if isinstance(value, str) and (match := re.fullmatch(r"([\d.]+) *(%|ppm)", value.strip())):
        return float(match[1]) / (100 if match[2] == "%" else 1e6)
    return value


def _one_or_many(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _cells(value: object) -> object:
    """Take one value or a list, and 3 or true for the cell that shows them."""
    values = value if isinstance(value, list | tuple) else [value]
    return [str(each) if isinstance(each, int | float) else each for each in values]


Mz = Annotated[float, Field(ge=0, le=1e7, strict=True)]
PeakMz = Annotated[float, Field(gt=0, le=1e7, strict=True)]
Names = Annotated[tuple[str, ...], BeforeValidator(_one_or_many)]
Cells = Annotated[tuple[str, ...], BeforeValidator(_cells)]
Proportion = Annotated[float, Field(gt=0, lt=1, strict=True)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class StudySettings(Section):
    title: str = ""
    client: str = ""
    project: str = ""
    analyst: str = ""
    question: str = ""
    seed: int = Field(default=1, ge=0, lt=2**32, strict=True)
    groups: tuple[str, ...] = ()
    reference_group: str | None = None
    prevalence: Proportion | None = None
    adjust_for: Names | None = None
    """None is "not set", and () is "nothing". `Study.adjust_for` has the headers."""
    compare_with: Names = ()
    """What the clinic uses now. `Study.compare_with` has the headers."""
    missing: Cells = ()
    """The client's codes for "not known"."""
    visits: Cells = ()
    """In the order of time, where their names do not settle it."""
    shared_units: bool | None = None
    """Is cage 1 of one group the same cage as cage 1 of another?"""
    exclude_where: dict[str, Cells] = {}
    reuse_spectra_of: Names = ()
    """Other clients, of earlier runs in this folder, whose spectra may enter this report."""
    date_order: DateOrder | None = None


class ColumnSettings(Section):
    """The header of each standard column. None looks for a usual one, and "" says there is none."""

    file: str | None = None
    group: str | None = None
    sample: str | None = None
    subject: str | None = None
    set: str | None = None
    condition: str | None = None
    batch: str | None = None
    acquired: str | None = None
    order: str | None = None
    exclude: str | None = None
    experimental_unit: str | None = None
    visit: str | None = None
    replicate: str | None = None


class OutcomeSettings(Section):
    """In place of groups: a `column` of numbers or of `levels`, or a `time` with an `event`."""

    column: str | None = None
    levels: Cells = ()
    time: str | None = None
    event: str | None = None
    event_values: Cells = ()
    """The cells that mean that the event happened, where the words do not settle it."""

    @property
    def headers(self) -> tuple[str, ...]:
        """Empty in a study of groups."""
        return tuple(filter(None, (self.column, self.time, self.event)))

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        given = " ".join(name for name, value in self if value)
        if given not in ("", "column", "column levels", "time event", "time event event_values"):
            raise ValueError("needs column (with levels, for stages), or else time and event.")
        if len(self.levels) == 1 or len(set(map(folded, self.levels))) < len(self.levels):
            raise ValueError("levels must list two or more different stages, in rising order.")
        return self


class TableSettings(Section):
    """For a peak table whose own form does not settle how it is read."""

    across: Literal["features", "samples"] | None = None
    values: Names = ()
    mz: str | None = None


class PreprocessingSettings(Section):
    min_mz: Mz | Auto = "auto"
    max_mz: Mz | Auto = "auto"
    background_window: Annotated[str, AfterValidator(_window)] = "(22000,50000):(42000,150000) ppm"
    noise_window: Annotated[str, AfterValidator(_window)] = "(22000,100000):(42000,300000) ppm"
    peak_width: Annotated[str, AfterValidator(_window_or_auto)] = "auto"
    subtract_background: bool = True
    normalization: Literal["pqn", "tic", "median_tic", "standard", "none"] = "pqn"
    standard_mz: PeakMz | None = None
    table_scale: Literal["auto", "linear", "log2", "log10", "ln", "logged"] = "auto"
    peak_finder: Literal["auto", "snr", "camassclass"] = "auto"
    snr: float = Field(default=2.0, gt=0, le=1000, strict=True)
    align: bool = True

    @model_validator(mode="after")
    def _range_rises(self) -> Self:
        if self.min_mz != "auto" and self.max_mz != "auto" and self.min_mz >= self.max_mz:
            raise ValueError(f"min_mz ({self.min_mz:g}) must be below max_mz ({self.max_mz:g}).")
        return self

    @model_validator(mode="after")
    def _standard_is_named(self) -> Self:
        if self.normalization == "standard" and self.standard_mz is None:
            raise ValueError('normalization = "standard" needs standard_mz, the m/z of its peak.')
        return self


class FeatureSettings(Section):
    method: Literal["integral", "clique"] = "integral"
    tolerance: Annotated[
        Annotated[float, Field(ge=1e-6, le=0.05)] | Auto, BeforeValidator(_fraction)
    ] = "auto"
    targets: dict[str, PeakMz] = {}
    library: str | None = None


class ClassifierSettings(Section):
    method: Literal["auto", "knn", "kernel_knn", "lda", "logistic", "forest"] = "auto"
    specificity: Proportion | None = None
    sensitivity: Proportion | None = None
    p_diff: float = Field(default=0.12, ge=0, lt=1, strict=True)
    k: Annotated[int, Field(ge=1, le=99, strict=True)] | Auto = "auto"
    selection: Literal["auto", "wilcoxon", "t_test", "all"] = "auto"
    max_features: Annotated[int, Field(ge=1, strict=True)] | Auto = "auto"
    panel_mz: tuple[Mz, ...] = ()
    folds: Annotated[int, Field(ge=2, le=20, strict=True)] | Auto = "auto"
    permutations: int = Field(default=199, ge=199, le=99_999, strict=True)

    @model_validator(mode="after")
    def _one_aim(self) -> Self:
        if self.specificity and self.sensitivity:
            raise ValueError("One cut-off cannot fix both. Give specificity or sensitivity.")
        return self


class ComparisonSettings(Section):
    enabled: bool = True
    methods: tuple[ClassifierName, ...] = Field(default=get_args(ClassifierName), min_length=1)
    reduction: Literal["none", "pca", "kernel_pca"] = "none"


class ClusteringSettings(Section):
    enabled: bool = True
    methods: tuple[ClusteringName, ...] = Field(default=get_args(ClusteringName), min_length=1)
    k: Annotated[int, Field(ge=2, le=50, strict=True)] | Auto = "auto"
    distance: Literal["euclidean", "manhattan", "correlation"] = "euclidean"


class SemiSupervisedSettings(Section):
    enabled: bool | Auto = "auto"
    methods: tuple[GraphName, ...] = Field(default=get_args(GraphName), min_length=1)
    hidden_fraction: Proportion = 0.2


class ReportSettings(Section):
    sections: tuple[SectionName, ...] = get_args(SectionName)
    columns: Names | None = None
    """None is "those adjusted for". `Study.report_columns` has the headers."""


class KeySettings(Section):
    sample_column: str | None = None
    group_column: str | None = None
    labels: dict[str, str] = {}


class EmailSettings(Section):
    to: Names = ()


class BrandingSettings(Section):
    """Paths are absolute once loaded; the profile may give them relative to itself."""

    name: str = ""
    logo: str | None = None
    colour: str = Field(default="#1f3a5f", pattern=r"^#(?:[0-9a-fA-F]{3}){1,2}$")
    contact: str = ""
    paper: Literal["A4", "Letter"] = "A4"
    templates: str | None = None


class ArchiveSettings(Section):
    folder: str | None = None


class SmtpSettings(Section):
    host: str = Field(min_length=1)
    port: int | None = Field(default=None, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    user: str | None = None
    sender: str | None = None
    ca_file: str | None = None
    timeout_s: float = Field(default=60, gt=0, le=3600)
    max_message_mb: float = Field(default=25, gt=0)


FACILITY_ONLY = ("branding", "archive", "smtp")
PER_CONDITION = ("preprocessing", "features", "classifier")


class Settings(Section):
    study: StudySettings = StudySettings()
    columns: ColumnSettings = ColumnSettings()
    outcome: OutcomeSettings = OutcomeSettings()
    table: TableSettings = TableSettings()
    groups: dict[str, Cells] = {}
    """Each new group, and the groups of the sheet that it takes in."""
    preprocessing: PreprocessingSettings = PreprocessingSettings()
    features: FeatureSettings = FeatureSettings()
    classifier: ClassifierSettings = ClassifierSettings()
    comparison: ComparisonSettings = ComparisonSettings()
    clustering: ClusteringSettings = ClusteringSettings()
    semi_supervised: SemiSupervisedSettings = SemiSupervisedSettings()
    report: ReportSettings = ReportSettings()
    conditions: dict[str, dict[str, dict[str, Any]]] = {}
    key: KeySettings = KeySettings()
    email: EmailSettings = EmailSettings()
    branding: BrandingSettings = BrandingSettings()
    archive: ArchiveSettings = ArchiveSettings()
    smtp: SmtpSettings | None = None

    def for_condition(self, name: str) -> "Settings":
        """Return these settings with the overrides of one condition laid over them."""
        merged = self.model_dump()
        for section, values in self.conditions.get(name, {}).items():
            merged[section] = {**merged[section], **values}
        return Settings.model_validate(merged)

    def portable(self) -> dict[str, Any]:
        """Return the effective settings that a study.toml may hold, as JSON values."""
        return self.model_dump(mode="json", exclude=set(FACILITY_ONLY), exclude_none=True)
