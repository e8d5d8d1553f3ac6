from gambol.cli.main import main

main()
