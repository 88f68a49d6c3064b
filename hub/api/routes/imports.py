from rest_framework import serializers

from hub.accounts.actors import Actor
from hub.api.endpoints import Data, operation
from hub.api.shapes.fields import Input, JobCountsOut, Output, optional
from hub.db.queries import find
from hub.importers.actions import import_files, job_counts, start_import
from hub.importers.models import Import, ImportedFile
from hub.importers.received import received


class ImportIn(Input):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True))
    paths = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False, allow_blank=True),
        required=False,
        help_text="Each file's path in its folder, in the order of `files`",
    )
    kind = serializers.ChoiceField(
        Import.Kind.choices,
        required=False,
        allow_blank=True,
    )
    name = optional(200)
    share = serializers.BooleanField(default=False)
    open_to_agents = serializers.BooleanField(default=True)
    more = serializers.BooleanField(
        default=False, help_text="Further requests follow. A wiki is shared with the last"
    )

    def get_fields(self) -> Data:  # `import` cannot be written as an attribute
        return super().get_fields() | {"import": optional(100, "Continue this import")}


class FileOut(Output):
    path = serializers.CharField()
    kind = serializers.CharField()
    result = serializers.ChoiceField(ImportedFile.Result.choices)
    detail = serializers.CharField()
    warnings = serializers.ListField(child=serializers.CharField())
    asset = serializers.CharField(source="asset_id", allow_null=True)
    proposal = serializers.CharField(source="proposal_id", allow_null=True)


class ImportStatusOut(Output):
    jobs = JobCountsOut()


class ImportOut(ImportStatusOut):
    id = serializers.CharField()
    files = FileOut(many=True)


@operation(body=ImportIn, returns=ImportOut, statuses=(201,), upload=True)
def upload_files(actor: Actor, data: Data) -> Data:
    """Import Claude Code sessions, skills or a wiki's pages, as files or ZIPs.

    Each file has its own result, and sending one again adds only what is new.
    """
    uploads = received(data.pop("files"), data.pop("paths", []))
    more = data.pop("more")
    if earlier := data.pop("import", ""):
        run = find(Import.objects.restrict(actor), "import", pk=earlier)
    else:
        run = start_import(actor, **data)
    files = import_files(actor, run, uploads, more)
    return {"id": run.pk, "files": files, "jobs": job_counts(run)}


@operation(returns=ImportOut)
def read_import(actor: Actor, data: Data, id: str) -> Data:
    """Read an import's report."""
    run = find(Import.objects.restrict(actor), pk=id)
    return {"id": run.pk, "files": run.files.all(), "jobs": job_counts(run)}


@operation(returns=ImportStatusOut)
def read_import_status(actor: Actor, data: Data, id: str) -> Data:
    """See whether an import has been embedded and extracted: then no job is pending."""
    return {"jobs": job_counts(find(Import.objects.restrict(actor), pk=id))}
