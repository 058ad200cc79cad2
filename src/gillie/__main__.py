from gillie.cli import main

main()
