<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report-3.0.xsd" version="3.0" name="shop.CartTest" time="0.108" tests="6" errors="2" skipped="0" failures="3">
  <testcase name="parses" classname="shop.CartTest" time="0.029">
    <error message="For input string: &quot;x&quot;" type="java.lang.NumberFormatException"><![CDATA[java.lang.NumberFormatException: For input string: "x"
	at shop.CartTest.parses(CartTest.java:6)
]]></error>
    <rerunError message="For input string: &quot;x&quot;" type="java.lang.NumberFormatException">
      <stackTrace><![CDATA[java.lang.NumberFormatException: For input string: "x"
	at shop.CartTest.parses(CartTest.java:6)
]]></stackTrace>
    </rerunError>
  </testcase>
  <testcase name="adds" classname="shop.CartTest" time="0.0">
    <failure message="expected:&lt;4&gt; but was:&lt;3&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: expected:<4> but was:<3>
	at shop.CartTest.adds(CartTest.java:5)
]]></failure>
    <rerunFailure message="expected:&lt;4&gt; but was:&lt;3&gt;" type="java.lang.AssertionError">
      <stackTrace><![CDATA[java.lang.AssertionError: expected:<4> but was:<3>
	at shop.CartTest.adds(CartTest.java:5)
]]></stackTrace>
    </rerunFailure>
  </testcase>
  <testcase name="flaky" classname="shop.CartTest" time="0.0">
    <flakyFailure type="java.lang.AssertionError">
      <stackTrace><![CDATA[java.lang.AssertionError
	at shop.CartTest.flaky(CartTest.java:7)
]]></stackTrace>
    </flakyFailure>
  </testcase>
</testsuite>