"""The batch jobs: validate, convert, thumbnails, diff, gallery and compile."""
