"""`python -m spanlore`."""

from spanlore.cli.app import main

if __name__ == "__main__":
    main()
