"""Prints the service's OpenAPI spec."""

import json

from evalverdict.api.app import create_app
from evalverdict.settings import Settings

if __name__ == "__main__":
    print(json.dumps(create_app(Settings(api_keys=[])).openapi(), indent=1))
