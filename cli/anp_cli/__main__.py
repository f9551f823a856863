from anp_cli.main import main

main()
