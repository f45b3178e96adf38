// One job that covers the finished builds of all the others.
pipeline {
  // Always the same agent, whose workspace keeps sweep.json between builds.
  agent { label 'culprit' }
  triggers { cron('H/2 * * * *') }
  options {
    disableConcurrentBuilds()
    skipDefaultCheckout()
    buildDiscarder(logRotator(daysToKeepStr: '14'))
  }
  environment { GITHUB_TOKEN = credentials('culprit-github') }
  stages {
    stage('Explain') {
      steps {
        dir('reports') { deleteDir() }
        withCredentials([
          usernamePassword(credentialsId: 'culprit-jenkins', usernameVariable: 'JENKINS_USER_ID', passwordVariable: 'JENKINS_API_TOKEN'),
        ]) {
          sh '''
            docker run --rm --user "$(id -u):$(id -g)" -v "$WORKSPACE:/sweep" -w /sweep \
              -e BUILD_URL -e JENKINS_URL -e JENKINS_USER_ID -e JENKINS_API_TOKEN -e GITHUB_TOKEN \
              ghcr.io/you/culprit jenkins --sweep sweep.json --output reports
          '''
        }
      }
    }
  }
  post {
    always { archiveArtifacts allowEmptyArchive: true, artifacts: 'reports/**' }
  }
}
