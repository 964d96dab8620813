from essaymark.cli import main

main()
