from live.conftest import start_api_server  # noqa: F401
