"""What `init` is told, and the record of it by which `--update` treats new spectra alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import BaseModel, ValidationError

from reportgen.draft.account import Account
from reportgen.draft.lines import UNDER_OWN_HEADER
from reportgen.draft.paper import Choices
from reportgen.draft.write import NewSettings
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.study.columns import role_of
from reportgen.study.settings import OutcomeSettings, Settings, TableSettings

RECORD_FILE = ".drafted-with.json"


class _Record(BaseModel):
    """The options that study.toml does not keep. Paths start at the study folder."""

    patients: Path | None = None
    plate_map: Path | None = None
    patterns: list[str] = []
    id: str | None = None
    group: str | None = None
    roles: dict[str, str] = {}


@dataclass(frozen=True)
class Paperwork:
    """All that `init` is told, by its options or by a study.toml."""

    patients: Path | None = None
    plate_map: Path | None = None
    patterns: Sequence[str] = ()
    test_globs: Sequence[str] = ()
    choices: Choices = field(default_factory=Choices)
    table: TableSettings = field(default_factory=TableSettings)
    library: str | None = None
    """The list of known masses that study.toml names, which is no spectrum."""

    def asks_no_more_than(self, sheet: Path) -> bool:
        """Tell whether the sheet, as it is, has all that these options would bring."""
        is_the_list = not self.patients or self.patients.resolve() == sheet.resolve()
        has_groups = role_of(self.choices.group or "group") == "group"
        asks_more = self.plate_map or self.test_globs or self.patterns
        return is_the_list and has_groups and not asks_more

    def over(self, settings: Settings) -> "Paperwork":
        """Let a study.toml that is there already say what the options do not."""
        choices = self.choices
        table = settings.table.model_copy(update=self.table.model_dump(exclude_defaults=True))
        outcome = choices.outcome if choices.outcome.headers else settings.outcome
        choices = replace(choices, outcome=outcome)
        return replace(self, table=table, choices=choices, library=settings.features.library)

    def settings(self, outcome: OutcomeSettings) -> NewSettings:
        """Return what of this must stand in study.toml."""
        roles = self.choices.roles
        return {
            "columns": {role: roles[role] for role in UNDER_OWN_HEADER if roles.get(role)},
            "outcome": outcome.model_dump(exclude_defaults=True),
            "table": self.table.model_dump(exclude_defaults=True),
        }

    def record(self, folder: Path) -> dict[Path, bytes]:
        """Return the file that keeps these options, if there are any or it has older ones."""

        def kept(path: Path | None) -> Path | None:
            whole = path and path.resolve()
            is_inside = whole and whole.is_relative_to(folder.resolve())
            return whole.relative_to(folder.resolve()) if whole and is_inside else whole

        record = _Record(
            patients=kept(self.patients),
            plate_map=kept(self.plate_map),
            patterns=list(self.patterns),
            id=self.choices.id,
            group=self.choices.group,
            roles=dict(self.choices.roles),
        )
        path = folder / RECORD_FILE
        is_needed = record != _Record() or path.exists()
        return {path: record.model_dump_json(indent=1).encode()} if is_needed else {}

    def as_drafted(self, folder: Path, account: Account) -> "Paperwork":
        """Repeat what is not given anew. Without its list, a stranger would be a test sample."""
        path = folder / RECORD_FILE
        try:
            old = _Record.model_validate_json(path.read_bytes()) if path.exists() else _Record()
        except ValidationError:
            raise InputError(f"{path} is damaged. Delete it, and repeat all options.") from None
        repeated = []

        def paper(option: str, given: Path | None, earlier: Path | None) -> Path | None:
            if given or not earlier:
                return given
            if not (folder / earlier).is_file():
                raise InputError(
                    f'The sheet was drafted with {option} "{earlier}", which is no longer there. '
                    f"Give {option} anew or, to do without it, delete {path}."
                )
            repeated.append(f'{option} "{earlier}"')
            return folder / earlier

        patients = paper("--patients", self.patients, old.patients)
        plate_map = paper("--plate-map", self.plate_map, old.plate_map)
        if not self.patterns:
            repeated += [f'--pattern "{text}"' for text in old.patterns]
        choices = self.choices
        if not self.patients:  # A new list may have other headers.
            group = choices.group or (None if choices.outcome.headers else old.group)
            roles = {**({} if self.plate_map else old.roles), **choices.roles}
            choices = replace(choices, id=choices.id or old.id, group=group, roles=roles)
        if repeated:
            account.say(f"Repeated what the sheet was drafted with: {listing(repeated)}.")
        patterns = self.patterns or old.patterns
        return replace(
            self, patients=patients, plate_map=plate_map, patterns=patterns, choices=choices
        )
