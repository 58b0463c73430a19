-- aicr health check, version 2
--
-- A child Application is ready once its sync has ended well and its health was
-- judged after that. Health alone is not enough: a child passes through
-- OutOfSync and Healthy in mid-sync.
local ready = {status = "Healthy", message = ""}
local waiting = {status = "Progressing", message = "waiting for the Application to sync and turn Healthy"}

local annotations = obj.metadata.annotations or {}
if annotations["aicr-bundler.github.io/held"] == "true" then
  return {status = "Healthy", message = "held: it syncs only by hand"}
end

local status = obj.status
if status == nil or status.health == nil or status.sync == nil then return waiting end
local last = status.operationState

-- A root with ordered upgrades pins each child to its own commit.
if annotations["aicr-bundler.github.io/revision"] ~= nil then
  local function isAboutThePin(record)
    local seen = record.sources or {record.source}
    for i, source in ipairs(obj.spec.sources or {obj.spec.source}) do
      if (seen[i] or {}).targetRevision ~= source.targetRevision then return false end
    end
    return true
  end

  -- The root's sync cannot leave its commit, but its next attempt takes the newest.
  -- So a child that is not ready after a minute is Degraded, which ends the attempt.
  local overdue = {status = "Degraded", message = "not ready yet; the root keeps trying, with the newest commit"}
  if status.sync.status == "Unknown" then return overdue end
  if not isAboutThePin(status.sync.comparedTo or {}) then return waiting end

  -- Given a time, os.date uses the local zone, and so does os.time given a date. The two cancel out.
  local os = require("os")
  local aMinuteAgo = os.date("%Y-%m-%dT%H:%M:%SZ", os.time(os.date("!*t")) - 60)
  local isRunning = last ~= nil and last.phase == "Running"
  local isAboutToSync = obj.operation ~= nil and not isRunning
  local times = {}
  if last ~= nil and not isAboutToSync then table.insert(times, last.startedAt) end
  if last == nil then table.insert(times, obj.metadata.creationTimestamp) end
  if status.health.status ~= "Healthy" then table.insert(times, status.health.lastTransitionTime) end
  for _, since in ipairs(times) do
    if since < aMinuteAgo then waiting = overdue end
  end

  if isRunning then return waiting end
  if status.sync.status ~= "Synced" and not isAboutThePin((last or {}).syncResult or {}) then return waiting end
  if status.health.status == "Degraded" then return overdue end
end

if status.health.status == "Degraded" then
  -- A new CRD can count as Degraded until the next refresh, minutes later. Passed
  -- on, that would fail the root's sync, and a few such children use up its retries.
  for _, resource in ipairs(status.resources or {}) do
    if resource.kind == "CustomResourceDefinition" then
      return {status = "Progressing", message = "the Application is Degraded, perhaps only by a new CRD"}
    end
  end
  return {status = "Degraded", message = "the Application is Degraded"}
end
if status.health.status ~= "Healthy" then return waiting end

local function revisions(of)
  return (of.revision or "") .. table.concat(of.revisions or {}, ",")
end

local synced = status.sync.status == "Synced"
if last ~= nil and last.phase ~= "Succeeded" then
  -- A commit that only takes out what failed leaves nothing to sync, so the
  -- failure stays on record. It no longer counts.
  local failed = last.phase == "Failed" or last.phase == "Error" or (last.retryCount or 0) > 0
  local superseded = last.syncResult ~= nil and revisions(last.syncResult) ~= revisions(status.sync)
  if synced and failed and superseded then return ready end
  return waiting
end
if obj.operation ~= nil then return waiting end
if synced then return ready end

-- Lasting drift, such as a field that the API server drops, must not hold later waves for ever.
if status.sync.status ~= "OutOfSync" or last == nil or last.finishedAt == nil then return waiting end
if status.reconciledAt ~= nil and status.reconciledAt > last.finishedAt then return ready end

-- Self-healing can keep both times within one second. It names the resources to
-- sync, and starts only once a whole sync has succeeded and been judged.
local asked = last.operation or {}
if (asked.initiatedBy or {}).automated and (asked.sync or {}).resources ~= nil then return ready end
return waiting
