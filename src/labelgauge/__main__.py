from labelgauge.cli import main

main()
