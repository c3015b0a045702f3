from autoresearch_nb.frontends.cli import main

main()
