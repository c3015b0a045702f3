from autoresearch_nb.cli import main

main()
