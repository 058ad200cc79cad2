"""What `gillie relay serve` turns into, to be rid of the command line's libraries."""

import json
import os
import sys
from pathlib import Path

from gillie.core.errors import GillieError
from gillie.relay.options import Options
from gillie.relay.places import DATABASE
from gillie.relay.serving import serve

try:
    folder = Path(sys.argv[1]) if sys.argv[1] else None
    serve(folder, os.environ.get(DATABASE, ""), Options(**json.loads(sys.argv[2])))
except GillieError as error:
    sys.exit(str(error))
except KeyboardInterrupt:
    sys.exit(130)
