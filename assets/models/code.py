"""A code graph. It can be rebuilt from the revisions of its files, and holds no permissions."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from assets.models.assets import Asset
from assets.models.entries import Revision


class CodeFile(models.Model):
    """What was read from one revision of a source file."""

    revision = models.OneToOneField(
        Revision, models.CASCADE, primary_key=True, related_name="code_file"
    )
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+")
    path = models.TextField(db_collation="C")
    language = models.CharField()
    lines = models.PositiveIntegerField()
    symbol_count = models.PositiveIntegerField()
    is_test = models.BooleanField()
    facts = models.BinaryField()  # see assets.kinds.code.parsing


class Symbol(models.Model):
    """A file's first symbol is the file itself."""

    class Kind(models.TextChoices):
        FILE = "file", _("File")
        FUNCTION = "function", _("Function")
        METHOD = "method", pgettext_lazy("symbol", "Method")
        CLASS = "class", _("Class")
        INTERFACE = "interface", _("Interface")
        TYPE = "type", pgettext_lazy("symbol", "Type")
        VARIABLE = "variable", _("Variable")
        ROUTE = "route", _("Route")
        COMPONENT = "component", _("Component")

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+", db_index=False)
    # Unchecked, as are an edge's: checking a graph's rows takes longer than writing them.
    file = models.ForeignKey(
        CodeFile, models.DO_NOTHING, related_name="symbols", db_constraint=False
    )
    position = models.PositiveIntegerField()  # in its file
    parent = models.IntegerField()  # the position of the symbol that holds it; -1 for the file
    name = models.TextField(db_collation="C")
    qualified = models.TextField(db_collation="C")
    kind = models.CharField(choices=Kind)
    line = models.PositiveIntegerField()  # of its name
    first_line = models.PositiveIntegerField()
    last_line = models.PositiveIntegerField()
    signature = models.TextField(blank=True)
    doc = models.TextField(blank=True)

    class Meta:
        verbose_name = _("symbol")
        indexes = [models.Index(fields=["asset", "name"], name="symbol_by_name")]


class Edge(models.Model):
    """One reference in the source, in a range of versions."""

    class Kind(models.TextChoices):
        CALLS = "calls", pgettext_lazy("edge", "Calls")
        USES = "uses", _("Uses")
        IMPORTS = "imports", pgettext_lazy("edge", "Imports")
        EXTENDS = "extends", _("Extends")
        OVERRIDES = "overrides", _("Overrides")

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+")
    source = models.ForeignKey(Symbol, models.DO_NOTHING, related_name="+", db_constraint=False)
    # Null where too many symbols have the name to guess among them.
    target = models.ForeignKey(
        Symbol, models.DO_NOTHING, null=True, related_name="+", db_constraint=False
    )
    kind = models.CharField(choices=Kind)
    name = models.TextField(db_collation="C")  # as the source writes it
    line = models.PositiveIntegerField()
    column = models.PositiveIntegerField()
    guess = models.BooleanField()  # matched by its name alone
    added_in = models.PositiveIntegerField()
    removed_in = models.PositiveIntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["asset", "name"], condition=models.Q(target=None), name="edge_unresolved"
            )
        ]


class Graph(models.Model):
    """A version that has its edges, and so is ready."""

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="graphs", db_index=False)
    version = models.PositiveIntegerField()
    files = models.PositiveIntegerField()
    symbols = models.PositiveIntegerField()
    edges = models.PositiveIntegerField()
    guesses = models.PositiveIntegerField()  # among the edges
    ready_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["asset", "version"], name="one_graph")]
