#!/bin/sh
echo shipped
