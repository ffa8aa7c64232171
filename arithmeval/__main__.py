import sys

from arithmeval.cli import main

sys.exit(main())
