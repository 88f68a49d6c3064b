from django.urls import path

from hub.compat import tools
from hub.compat.wire import route

urlpatterns = [
    path("v3/tools/list", route(tools.list_tools, dialect=tools.DIALECT)),
    path("v3/tools/call", route(tools.call_tool, dialect=tools.DIALECT)),
]
