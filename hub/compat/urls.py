from django.urls import path

from hub.compat import tools

urlpatterns = [
    path("v3/tools/list", tools.route(tools.list_tools)),
    path("v3/tools/call", tools.route(tools.call_tool)),
]
