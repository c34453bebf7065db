from kgctl.cli import main

main()
