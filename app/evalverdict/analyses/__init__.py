"""Named as the URLs are. A file is a request, a result, and a pure function from the one to the other."""

import sys

from evalverdict.analyses._moved import keep_importable

keep_importable(sys.modules[__name__])
