from django.urls import path

from hub.health import health

urlpatterns = [path("link/<token>", health, name="sign-in-link"), path("setup/<token>", health, name="setup"), path("join/<token>", health, name="invitation")]
