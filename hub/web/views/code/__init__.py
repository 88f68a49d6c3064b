from django.urls import path

from hub.web.views.code import finding, overview, symbols

urlpatterns = [
    path("add-repository", overview.add, name="code-add"),
    path("assets/<id>/symbol", symbols.symbol, name="code-symbol"),
    path("assets/<id>/symbols", finding.search, name="code-search"),
]
