from scube.cli import main

main()
