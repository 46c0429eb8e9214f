"""Creates the WSGI application, which any threaded server can run."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from builder.app import App
from builder.server import errors, public_api, routes, security, sockets
from builder.server.application import WebApp
from builder.server.routes import monitoring, page
from contract import limits

BUNDLE = Path(__file__).parent / "static"


def create_app(app: App, bundle: Path = BUNDLE, *, loopback: bool = True) -> WebApp:
    web = WebApp(app, loopback, str(bundle))
    web.config.update(
        MAX_CONTENT_LENGTH=limits.REQUEST_BYTES + 1,  # the extra byte tells a full chunked body from a truncated one
        SOCK_SERVER_OPTIONS=sockets.OPTIONS,
    )
    web.url_map.converters["page"] = page.PagePath
    web.before_request(monitoring.start_timer)
    web.after_request(monitoring.record_metrics)
    web.before_request(security.authorize)
    web.teardown_request(security.reset_actor)
    web.after_request(security.add_security_headers)
    web.after_request(public_api.hide_marks)
    web.register_error_handler(Exception, errors.respond)
    for module in iter_modules(routes.__path__):
        web.register_blueprint(import_module(f"{routes.__name__}.{module.name}").routes)
    return web
