from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from hub.accounts.actors import Actor
from hub.web.pages import page


@page
def model(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, "model/model.html")


urlpatterns = [path("model", model, name="model")]
