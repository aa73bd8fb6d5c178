from equikern.cli import main

main()
