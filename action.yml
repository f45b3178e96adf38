name: culprit
description: Explain a failed run in one pull-request comment.
branding:
  icon: search
  color: red

inputs:
  token:
    description: "Needs actions: read, checks: read, contents: read, issues: read and pull-requests: write."
    default: ${{ github.token }}
  index:
    description: A saved index, as a directory or a qdrant(s):// URL. Without one, the newest issues and the checkout's docs are searched.
  log-file:
    description: In a step of the failed job itself, the file that the failing step's output was copied to.
  junit:
    description: In a step of the failed job itself, a pattern for its JUnit XML reports.
  history:
    description: The file that `index --runs` saved. The default is the one in a local index.
  retry:
    description: "Re-run the failed jobs up to this many times (at most 5) when every failure is flaky or infrastructure. Needs actions: write."
  post:
    description: Set to false to write only the job summary, the report and the outputs.
  embedder:
    description: The embedding model that the index was built with, as a Hugging Face name, a directory, or none.
  reranker:
    description: The cross-encoder, as a Hugging Face name, a directory, or none.
  trained:
    description: The directory of the models that `train` installed, or none. The default is the one in a local index.
  llm-url:
    description: An OpenAI-compatible API, such as https://api.openai.com/v1, that is sent redacted failures to explain. Without it none is called.
  llm-model:
    description: The name of the language model at that API.
  llm-key:
    description: That API's key, from a secret.
  llm-timeout:
    description: The timeout for all explanations together, such as 90s. The default is 60s.
  job-status:
    description: The status of the job that culprit is a step of. Leave it at its default.
    default: ${{ job.status }}
  args:
    description: Another command to run in place of `github`, such as `index --index .culprit --docs .`. Double quotes keep words together, and no shell reads it.

outputs:
  failures:
    description: The number of distinct causes in the run.
  headline:
    description: The likeliest cause, on one line. It is text from the log, so pass it to a script only through env.
  report:
    description: The path of the JSON report within the workspace.
  comment-url:
    description: The URL of the pull request's comment, or empty.

runs:
  using: docker
  # A release's branch, such as v1, names its published image here.
  image: Dockerfile
