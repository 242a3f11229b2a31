from costcast_server.cli import main

main()
