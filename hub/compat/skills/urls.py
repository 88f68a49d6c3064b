from django.urls import path

from hub.compat.skills import conversations, listing, reading, shapes, writing
from hub.compat.skills.codes import route

_ROUTES = {
    "create": route(writing.create, shapes.CreateIn, writes=True),
    "update": route(writing.update, shapes.UpdateIn, writes=True),
    "patch": route(writing.patch, shapes.PatchIn, writes=True),
    "delete": route(writing.delete, shapes.LockIn, writes=True),
    "files/write": route(writing.write_files, shapes.WriteFilesIn, writes=True),
    "files/remove": route(writing.remove_files, shapes.RemoveFilesIn, writes=True),
    "files/read": route(reading.read_file, shapes.ReadFileIn),
    "get": route(reading.get, shapes.GetIn),
    "get-by-name": route(reading.get_by_name, shapes.GetByNameIn),
    "versions": route(reading.list_versions, shapes.VersionsIn),
    "export": route(reading.export, shapes.ExportIn),
    "list": route(listing.list_all, shapes.ListIn),
    "search": route(listing.search_all, shapes.SearchIn),
    "listing": route(listing.listing, shapes.ListingIn),
    "extract": route(conversations.extract, shapes.ExtractIn, writes=True),
    "conversation/add": route(conversations.add, shapes.AddIn, writes=True),
    "conversation/force-archive": route(conversations.force_archive, shapes.ArchiveIn, writes=True),
}

urlpatterns = [path(f"v3/skill/{name}", view) for name, view in _ROUTES.items()]
