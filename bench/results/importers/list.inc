// The formats of other programs. To add one, define its function in a file of this folder and give
// it a line here. They are tried in this order, and Google Benchmark's asks the least of a file.
UMGATE_IMPORTER(import_nvbench)
UMGATE_IMPORTER(import_google_benchmark)
