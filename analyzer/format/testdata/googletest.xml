<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="1" disabled="0" errors="0" time="0" timestamp="2027-01-04T04:48:55.278" name="AllTests">
  <testsuite name="Cart" tests="2" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-04T04:48:55.278">
    <testcase name="Adds" file="t.cc" line="2" status="run" result="completed" time="0" timestamp="2027-01-04T04:48:55.278" classname="Cart">
      <failure message="t.cc:2&#x0A;Expected equality of these values:&#x0A;  1 + 2&#x0A;    Which is: 3&#x0A;  4" type=""><![CDATA[t.cc:2
Expected equality of these values:
  1 + 2
    Which is: 3
  4]]></failure>
    </testcase>
    <testcase name="Ok" file="t.cc" line="3" status="run" result="completed" time="0" timestamp="2027-01-04T04:48:55.278" classname="Cart" />
  </testsuite>
</testsuites>
