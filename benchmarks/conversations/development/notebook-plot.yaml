time: 2026-10-19T11:10:00+01:00
messages:
  - user: |
      Could you make this histogram readable?
      ```python
      df = pd.read_csv("sample.csv")
      # NOTE: never modify df in place
      df.wait.hist()
      ```
  - assistant: |
      Try `df.wait.hist(bins=50, log=True)`; the tail is hiding everything else.
  - user: |
      Better. There is a bump near 60. I wonder whether that is a timeout of some kind?
  - assistant: |
      It might be a 60-second retry, although a sample can't establish that.
  - user: |
      Suppose we moved all this to Polars. Would it be faster?
  - assistant: |
      On large files, usually. On this one you wouldn't notice.
  - user: |
      Right. Use green for this figure, and no title, as the slide has one.
  - assistant: |
      `df.wait.hist(bins=50, log=True, color="seagreen")`
  - user: |
      Thanks.
memories: []
