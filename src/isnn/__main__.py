from isnn.cli import main

main()
