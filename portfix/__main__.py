import os
import sys

if __name__ == "__main__":
    # `python -m` puts the current folder on the path, where the scanned tree could pose as an installed plug-in.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    from portfix.cli import main

    main()
